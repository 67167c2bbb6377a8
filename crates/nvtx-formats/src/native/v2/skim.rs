//! Finds where a round ends in a chunk, and the ranges that a [rehearsal](nvtx_model::Sink::rehearse) can
//! do without. Most of a long recording is those, and passing over one is quicker than pairing it.

use nvtx_protocol::record::{Kind, Record};

use crate::native::bytes::wide;

/// Records to leave out.
#[derive(Clone, Copy)]
pub(super) struct Gap {
    pub from: usize,
    pub to: usize,
    /// The clock at their end.
    pub ticks: u64,
}

/// Where the skimming of one chunk has got to.
#[derive(Default)]
pub(super) struct Skimmer {
    offset: usize,
    ticks: u64,
}

/// An offset, and how many gaps there are before it.
type Mark = (usize, usize);

struct Push {
    domain: u32,
    /// The offset and the clock before it.
    before: (usize, u64),
    after: Mark,
    /// The end of the first of the ranges that come right before it.
    row: Option<Mark>,
}

impl Skimmer {
    /// Goes on up to the round's `last_tick`. It returns the offset reached, and gaps that leave of
    /// each row of ranges only the first and the last, without what is inside them.
    #[inline]
    pub(super) fn advance(&mut self, records: &[u8], last_tick: Option<u64>) -> (usize, Vec<Gap>) {
        let (mut gaps, mut stack, mut row) = (Vec::new(), Vec::<Push>::new(), None);
        let mut texts = Vec::new();
        let (mut rest, mut before) = (&records[self.offset..], (self.offset, self.ticks));
        loop {
            // What is damaged is for the decoder to refuse.
            let Some(Record { head, elapsed, fields, .. }) = Record::take(&mut rest) else {
                return (records.len(), around(gaps, texts));
            };
            let (kind, end) = (head.kind(), records.len() - rest.len());
            let ticks = if kind == Some(Kind::Time) {
                wide(fields, 0)
            } else {
                before.1.wrapping_add(elapsed.into())
            };
            if Some(ticks) > last_tick {
                (self.offset, self.ticks) = before;
                return (self.offset, around(gaps, texts));
            }
            let domain = head.domain();
            if kind == Some(Kind::Push) {
                stack.push(Push { domain, before, after: (end, gaps.len()), row: row.take() });
            } else if let Some(push) =
                stack.pop_if(|push| kind == Some(Kind::Pop) && push.domain == domain)
            {
                gaps.truncate(push.row.unwrap_or(push.after).1);
                let between = push.row.map(|(from, _)| (from, push.before));
                for (from, (to, ticks)) in between.into_iter().chain([(push.after.0, before)]) {
                    gaps.extend((from < to).then_some(Gap { from, to, ticks }));
                }
                row = push.row.or(Some((end, gaps.len())));
            } else if kind == Some(Kind::Text) {
                texts.push([before.0, end]);
            } else {
                stack.clear();
                row = None;
            }
            before = (end, ticks);
        }
    }
}

/// The gaps without the `texts`, which later ranges may use.
fn around(gaps: Vec<Gap>, texts: Vec<[usize; 2]>) -> Vec<Gap> {
    let (mut texts, mut pieces) = (texts.into_iter().peekable(), Vec::new());
    for mut gap in gaps {
        while let Some([from, to]) = texts.next_if(|&[from, _]| from < gap.to) {
            if from >= gap.from {
                pieces.push(Gap { to: from, ..gap });
                gap.from = to;
            }
        }
        pieces.push(gap);
    }
    pieces
}
