"""From a prompt to the text that an agent gets."""
