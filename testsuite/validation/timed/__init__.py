"""Timing loops on this host, for timing.py and advice.py."""
