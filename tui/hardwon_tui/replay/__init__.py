"""How a recall is laid out, the same in the app, at the command line and in an export."""
