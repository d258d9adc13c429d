use ossa::trace::Outcome;
use ossa::view::StageView;

use super::{Frame, Motion};

impl Frame {
    /// The result, with every row on its way there at once.
    pub fn arriving(view: StageView) -> Frame {
        let mut frame = Frame::new(view, None);
        let rewrites = frame
            .steps()
            .iter()
            .filter(|step| step.outcome == Outcome::Rewrites);
        let edits: Vec<_> = rewrites.flat_map(|step| &step.edits).copied().collect();
        let (before, mut listing) = (&frame.recording.before, frame.recording.before.clone());
        let slots: Vec<_> = edits.iter().map(|&edit| listing.apply(edit)).collect();
        frame.motion = Some(Motion::new(
            &frame.recording,
            before,
            &frame.listing,
            &edits,
            &slots,
        ));
        frame
    }
}
