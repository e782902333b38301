from sigmote.cli import main

main()
