//! One report: what it ranks, and what its files are called.

use std::path::PathBuf;

use super::filter::Filter;
use super::pattern::Pattern;

/// Declares an enum whose values are spelled as fixed words in flags, slices and file names.
macro_rules! words {
    ($(#[$doc:meta])* $name:ident { $($(#[$variant_doc:meta])* $variant:ident = $word:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $name {
            $($(#[$variant_doc])* $variant,)*
        }

        impl $name {
            /// Every spelling.
            pub const WORDS: &[&str] = &[$($word),*];

            /// Its spelling.
            pub const fn word(self) -> &'static str {
                match self {
                    $(Self::$variant => $word,)*
                }
            }

            /// The value that is spelled so.
            pub fn from_word(word: &str) -> Option<Self> {
                [$(Self::$variant),*].into_iter().find(|value| value.word() == word)
            }
        }
    };
}

words! {
    /// The time that ranks.
    Timing {
        /// An event's duration.
        Inclusive = "inclusive",
        /// That, less its children's.
        Exclusive = "exclusive",
    }
}

words! {
    /// The figure that ranks.
    Sort {
        /// The sum over all events.
        Total = "total",
        /// The mean per event.
        Avg = "avg",
        /// The mean per distinct root unit.
        AvgRootUnit = "avg-root-tu",
        /// The longest event.
        Max = "max",
    }
}

words! {
    /// Which children exclusive time leaves out.
    ExclusiveScope {
        /// `SameFilter` for `file-processing`, else `All`.
        Auto = "auto",
        /// All of them.
        All = "all",
        /// Those that pass the filter and the scope filter.
        SameFilter = "same-filter",
    }
}

/// What one report ranks.
#[derive(Clone, Debug)]
pub struct Report {
    /// A built-in filter's name, or a regex.
    pub filter: String,
    /// The time that ranks.
    pub timing: Timing,
    /// The figure that ranks.
    pub sort: Sort,
    /// How many rows.
    pub top: u64,
    /// In a comparison, the seconds that a change must exceed.
    pub threshold: f64,
    /// Which children exclusive time leaves out.
    pub exclusive_scope: ExclusiveScope,
    /// A regex for the scopes of symbols; empty for none.
    pub scope_filter: String,
}

/// A report that is ready to run.
#[derive(Debug)]
pub(super) struct Slice {
    pub id: String,
    pub title: String,
    pub tag: Option<String>,
    /// Where it writes, below the output folder.
    pub folder: PathBuf,
    /// The slice that it is a child of.
    pub parent: Option<usize>,
    /// Its exclusive scope is never `Auto`.
    pub report: Report,
    pub filter: Filter,
    pub scope_filter: Option<Pattern>,
}

impl Slice {
    /// The error is about a regex.
    pub(super) fn single(report: &Report, tag: Option<&str>) -> Result<Self, String> {
        let tag = tag.filter(|tag| !tag.is_empty());
        let filter = Filter::new(&report.filter).map_err(|cause| format!("bad filter: {cause}"))?;
        let scope_filter = Some(&report.scope_filter).filter(|regex| !regex.is_empty());
        let scope_filter = scope_filter.map(|regex| Pattern::new(regex)).transpose();
        let exclusive_scope = match report.exclusive_scope {
            ExclusiveScope::Auto if filter.is_file_processing() => ExclusiveScope::SameFilter,
            ExclusiveScope::Auto => ExclusiveScope::All,
            chosen => chosen,
        };
        Ok(Self {
            id: slug(tag.unwrap_or(&report.filter)),
            title: tag.map_or_else(|| filter.description(), str::to_owned),
            tag: tag.map(str::to_owned),
            folder: PathBuf::new(),
            parent: None,
            report: Report { exclusive_scope, ..report.clone() },
            filter,
            scope_filter: scope_filter.map_err(|cause| format!("bad scope filter: {cause}"))?,
        })
    }

    pub(super) fn label(&self) -> String {
        match self.filter {
            Filter::BuiltIn(built_in) => built_in.name.to_owned(),
            Filter::Regex(_) => format!("regex-{}", slug(&self.report.filter)),
        }
    }

    /// `direction` is `worse` or `better`, for a comparison's file.
    pub(super) fn file_name(&self, direction: Option<&str>) -> String {
        let Report { top, timing, sort, exclusive_scope, .. } = self.report;
        let (label, tag) = (self.label(), self.tag.as_deref().map(slug));
        let mut parts = vec![&*label, timing.word()];
        parts.extend((timing == Timing::Exclusive).then_some(exclusive_scope.word()));
        parts.extend(["by", sort.word()].into_iter().chain(direction).chain(tag.as_deref()));
        format!("top-{top}-{}.csv", parts.join("-"))
    }

    pub(super) fn top(&self) -> usize {
        self.report.top.try_into().unwrap_or(usize::MAX)
    }
}

/// `text` as part of a file name.
fn slug(text: &str) -> String {
    let is_kept = |character: char| character.is_ascii_alphanumeric() || "_.-".contains(character);
    let runs: Vec<&str> =
        text.split(|character| !is_kept(character)).filter(|run| !run.is_empty()).collect();
    match runs.join("-").trim_matches('-') {
        "" => "report".to_owned(),
        slug => slug.to_ascii_lowercase(),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_slug_is_safe_in_a_file_name() {
        let slugs = [" My Run ", "a/../b", "a - b", "-é-", "", "X_(1|2).*"].map(super::slug);
        assert_eq!(slugs, ["my-run", "a-..-b", "a---b", "report", "report", "x_-1-2-."]);
    }
}
