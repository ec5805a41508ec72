"""What checks `perfmodel record`: the parts of recorded_programs.py."""
