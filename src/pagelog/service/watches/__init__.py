"""Operations on watches. The command line and the web app call the same functions."""
