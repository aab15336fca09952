from vlmetrics.cli import main

main()
