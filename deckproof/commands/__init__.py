"""One module or package per command, over a shared pipeline. Nothing here prints or prompts."""
