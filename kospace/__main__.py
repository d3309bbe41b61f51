from kospace.cli import main

main(prog_name="kospace")
