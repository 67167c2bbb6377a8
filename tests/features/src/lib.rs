//! The same functions with and without the attribute, whose documentation the tests compare.
#![allow(unused_variables)]

macro_rules! twins {
    ($($methods:tt)*) => {
        pub struct Plain;
        pub struct Annotated;

        impl Plain { $($methods)* }

        #[nvtx_runtime::nvtx_range(color = auto)]
        impl Annotated { $($methods)* }
    };
}

twins! {
    /// Documented outside.
    pub fn sync<T: Copy>(&self, (a, _): (T, T), _: u8, mut b: u8) -> impl Iterator<Item = T> {
        b += 1;
        std::iter::repeat_n(a, b.into())
    }

    pub async fn named(&mut self, _spare: u8, text: impl AsRef<str>) -> Option<&Self> {
        //! Documented inside.
        None
    }

    /// Documented once.
    #[allow(clippy::missing_safety_doc, clippy::toplevel_ref_arg, reason = "only rustdoc reads it")]
    pub async unsafe fn patterns(self: Box<Self>, _: u8, (a, b): (u8, u8), ref c: u8, &d: &u8) {}
}
