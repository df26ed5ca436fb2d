packages:
  - packages/*
  - testkit
  - bench
  - examples
  - packaging

updateNotifier: false
