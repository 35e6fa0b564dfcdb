"""Results that leave the browser: CSV, a spreadsheet formula, a script and a report."""
