//! The whole graph, squeezed into a corner, with the part in view outlined.

use ossa::layout::Rect;
use web_sys::Element;
use yew::prelude::*;

use super::drawing::add_rect;
use crate::Shared;
use crate::replay::{Frame, Recording};

#[derive(PartialEq, Properties)]
pub(super) struct MinimapProps {
    pub recording: Shared<Recording>,
    pub visible: Rect,
    /// Gives a point of the graph.
    pub on_jump: Callback<(f64, f64)>,
}

#[component]
pub(super) fn Minimap(
    MinimapProps {
        recording,
        visible,
        on_jump,
    }: &MinimapProps,
) -> Html {
    let outlines = use_memo(recording.clone(), |recording| {
        let (mut boxes, mut changes) = (String::new(), String::new());
        recording
            .view
            .blocks
            .iter()
            .for_each(|block| add_rect(&mut boxes, block.rect));
        let edited = recording.view.steps.iter().filter_map(Frame::edited_place);
        edited.for_each(|place| add_rect(&mut changes, recording.row_rect(place)));
        html!(<><path class="map-blocks" d={boxes}/><path class="map-changes" d={changes}/></>)
    });
    let Rect { width, height, .. } = recording.bounds();
    let on_jump = on_jump.clone();
    let jump = Callback::from(move |event: PointerEvent| {
        let map: Element = event.target_unchecked_into();
        if event.buttons() == 1 {
            _ = map.set_pointer_capture(event.pointer_id());
            let rect = map.get_bounding_client_rect();
            let (x, y) = (
                f64::from(event.client_x()) - rect.x(),
                f64::from(event.client_y()) - rect.y(),
            );
            on_jump.emit((
                x / rect.width() * f64::from(width),
                y / rect.height() * f64::from(height),
            ));
        }
    });
    let mut seen = String::new();
    add_rect(&mut seen, *visible);
    // Two pictures, so that the outlines are not painted again whenever the view moves.
    let picture = |content| html!(<svg viewBox={format!("0 0 {width} {height}")} preserveAspectRatio="none">{content}</svg>);
    html! {
        <div class="minimap" aria-hidden="true" style={format!("aspect-ratio:{width}/{height}")} onpointerdown={&jump} onpointermove={&jump}>
            {picture((*outlines).clone())}
            {picture(html!(<path class="map-view" d={seen}/>))}
        </div>
    }
}
