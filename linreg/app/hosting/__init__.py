"""What a server owes all its visitors together: their work kept, within shared memory and time."""
