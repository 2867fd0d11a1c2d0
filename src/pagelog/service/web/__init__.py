"""The web app: pages and a REST API over the operations that the command line calls too."""
