from skillmend.cli import main

main(prog_name="skillmend")
