def files_holding(home, word):
    """The files under the home in which a word's bytes are, in any case."""
    return [
        path
        for path in home.rglob("*")
        if path.is_file() and word.lower().encode() in path.read_bytes().lower()
    ]
