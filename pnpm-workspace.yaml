packages:
  - packages/*
  - testkit
  - bench
  - examples
  - packaging

updateNotifier: false

# Its program comes in a package of its own, so its install script has nothing to do.
ignoredBuiltDependencies:
  - esbuild
