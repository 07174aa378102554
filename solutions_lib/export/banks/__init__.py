"""``solutions export``: drills as question banks for Moodle and Canvas."""
