//! The examples, tests and benchmarks of the workspace.

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;

#[cfg(doctest)]
#[doc = include_str!("../docs/testing.md")]
struct Testing;

#[cfg(doctest)]
#[doc = include_str!("../docs/gate.md")]
struct Gate;

#[cfg(doctest)]
#[doc = include_str!("../docs/gpu.md")]
struct Gpu;

#[cfg(doctest)]
#[doc = include_str!("../docs/annotations.md")]
struct Annotations;

#[cfg(doctest)]
#[doc = include_str!("../docs/migrating.md")]
struct Migrating;
