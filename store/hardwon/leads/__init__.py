"""Leads: what in the history may deserve a record. None reaches an agent until someone has made it one."""
