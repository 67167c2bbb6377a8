//! Makes two tests of each program.

/// Declares the programs named, and those that hold in every edition.
macro_rules! programs {
    (in $folder:literal: $($(#[$lints:meta])* $name:ident,)*) => {
        programs! {
            @all in $folder:
            $($(#[$lints])* $name,)*
            async_chains,
            async_closures,
            async_drop_order,
            async_parameters,
            async_return_types,
            await_operands,
            checked_results,
            forbidden_lints,
            foreign_macros,
            future_sizes,
            held_jobs,
            lints_still_fire,
            macro_fragments,
            nested_items,
            other_attributes,
            renamed_crate,
            unusual_signatures,
            written_jobs,
        }
    };
    (@all in $folder:literal: $($(#[$lints:meta])* $name:ident,)*) => {
        #[path = $folder]
        mod programs {
            $($(#[$lints])* pub mod $name;)*
        }

        $(mod $name {
            #[test]
            fn without_a_tool() {
                crate::support::in_own_process(&[("NVTX_INJECTION64_PATH", "")], || {
                    assert!(nvtx_capture::try_capture(|| ()).1.is_err());
                    crate::programs::$name::main();
                });
            }

            #[test]
            fn with_a_tool() {
                crate::support::in_own_process(&[("NVTX_FILTER", "trace")], || {
                    let ((), trace) = nvtx_capture::capture_all_threads(crate::programs::$name::main);
                    assert!(!trace.is_empty());
                    trace.assert_balanced();
                });
            }
        })*
    };
}
