from freaks_experiments.cli import main

main()
