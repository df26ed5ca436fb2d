packages:
  - packages/*
  - testkit
  - bench
  - examples

updateNotifier: false
