from pagelog.cli.main import main

main(prog_name="pagelog")
