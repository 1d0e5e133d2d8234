from verij.cli.main import main

main()
