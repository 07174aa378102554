"""What leaves the site: the lab folder and print."""
