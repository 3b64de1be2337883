"""Brings in other tools' memory, rule files and Hardwon's own exports."""
