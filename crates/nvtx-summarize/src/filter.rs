//! Which events a report is about.

use super::pattern::Pattern;

/// The filter of a report that names none.
pub const DEFAULT_FILTER: &str = "file-processing";
/// The name of the event that is made up for each trace.
pub(super) const TOTAL: &str = "Total Compilation Time";

pub(super) const FUNCTION_BODY: &str = "Scanning Function Body";
pub(super) const TEMPLATE_CLASS: &str = "Instantiating Template Class";
pub(super) const TEMPLATE_FUNCTION: &str = "Instantiating Template Function";
pub(super) const FUNCTION_IR: &str = "Generating Function IR";
pub(super) const OPT_FUNCTION: &str = "OptFunction";

/// A filter that has a name.
#[derive(Debug)]
pub struct BuiltIn {
    /// What `--filter` calls it.
    pub name: &'static str,
    /// What it matches, in words.
    pub description: &'static str,
    /// The names of its events; none for every event of the file.
    events: &'static [&'static str],
}

const fn built_in(
    name: &'static str,
    description: &'static str,
    events: &'static [&'static str],
) -> BuiltIn {
    BuiltIn { name, description, events }
}

/// By name.
pub const BUILT_IN_FILTERS: &[BuiltIn] = &[
    built_in("all", "every timed event", &[]),
    built_in(
        "code-generation",
        "generating IR and device code",
        &[FUNCTION_IR, "Generating NVVM IR", "NVVM CodeGen"],
    ),
    built_in(DEFAULT_FILTER, "reading the repository's headers", &["Processing Header File"]),
    built_in("frontend", "the front end as a whole", &["Front End Cleanup", "CUDA C++ Front-End"]),
    built_in(
        "host-compiler",
        "preprocessing and compiling by gcc or g++",
        &[
            "gcc (preprocessing 1)",
            "gcc (preprocessing 4)",
            "gcc (compiling)",
            "g++ (preprocessing 1)",
            "g++ (preprocessing 4)",
            "g++ (compiling)",
        ],
    ),
    built_in("optimizer", "optimizing device code", &[OPT_FUNCTION, "NVVM Optimizer"]),
    built_in(
        "pending-instantiations",
        "instantiating the templates that were put off to the end",
        &["Generating Needed Template Instantiations"],
    ),
    built_in("scanning-function-body", "parsing the bodies of functions", &[FUNCTION_BODY]),
    built_in("template-class-instantiation", "instantiating class templates", &[TEMPLATE_CLASS]),
    built_in(
        "template-function-instantiation",
        "instantiating function templates",
        &[TEMPLATE_FUNCTION],
    ),
    built_in(
        "template-instantiation",
        "instantiating class and function templates",
        &[TEMPLATE_CLASS, TEMPLATE_FUNCTION],
    ),
    built_in("total-compilation", "each trace from its first event to its last", &[TOTAL]),
];

#[derive(Debug)]
pub(super) enum Filter {
    BuiltIn(&'static BuiltIn),
    Regex(Box<Pattern>),
}

impl Filter {
    pub(super) fn new(text: &str) -> Result<Self, String> {
        match BUILT_IN_FILTERS.iter().find(|filter| filter.name.eq_ignore_ascii_case(text.trim())) {
            Some(built_in) => Ok(Self::BuiltIn(built_in)),
            None => Pattern::ignoring_case(text).map(Box::new).map(Self::Regex),
        }
    }

    pub(super) fn is_file_processing(&self) -> bool {
        matches!(self, Self::BuiltIn(built_in) if built_in.name == DEFAULT_FILTER)
    }

    pub(super) fn description(&self) -> String {
        match self {
            Self::BuiltIn(built_in) => built_in.description.to_owned(),
            Self::Regex(pattern) => format!("events whose name or detail has /{pattern}/i"),
        }
    }

    pub(super) fn matches(&self, name: &str, detail: &str, made_up: bool) -> Result<bool, String> {
        Ok(match self {
            Self::BuiltIn(BuiltIn { events: [], .. }) => !made_up,
            Self::BuiltIn(built_in) => built_in.events.contains(&name),
            Self::Regex(pattern) => !made_up && (pattern.is_in(name)? || pattern.is_in(detail)?),
        })
    }
}
