"""The one form that every tree takes, and how rows find their way through it."""
