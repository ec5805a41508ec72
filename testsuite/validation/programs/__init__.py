"""What checks `perfmodel program`: the parts of whole_programs.py, and generated programs."""
