from stimeq_lib.cli import main

main()
