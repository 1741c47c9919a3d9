"""Speed, measured beside other suites in the same run."""
