from hashseg.cli import main

main(prog_name="hashseg")
