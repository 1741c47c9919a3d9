"""Tables, spreadsheets, charts and pages. In every one of them, what a user named stays plain text."""
