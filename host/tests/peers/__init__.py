"""Other people's LMS, and other yardsticks, for tests and measurements."""
