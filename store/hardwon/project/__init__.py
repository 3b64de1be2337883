"""Which project a folder belongs to, its settings and its git facts."""
