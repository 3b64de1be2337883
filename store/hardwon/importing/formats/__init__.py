"""One reader for each kind of store. A reader translates; it validates nothing and writes nothing."""
