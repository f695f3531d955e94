"""The command line: arguments, prompts, terminal output and GitHub annotations."""
