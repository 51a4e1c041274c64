"""The long-running processes. They import the library, and it never imports them."""
