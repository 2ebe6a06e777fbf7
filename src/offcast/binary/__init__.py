"""What a binary says about itself: functions, control flow, loops and their source."""
