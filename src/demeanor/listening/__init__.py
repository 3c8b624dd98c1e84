"""From a recording's files to its `Conversation`, in cached steps, on every core."""
