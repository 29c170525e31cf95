from archmate.ui.cli.main import run

run()
