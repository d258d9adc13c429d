//! Draws whole graphs out of sight with the page's own components, and saves them as SVG or PNG.

use std::collections::HashMap;

use gloo::utils::{document, window};
use js_sys::Promise;
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::{
    Blob, CanvasRenderingContext2d, Element, HtmlCanvasElement, HtmlImageElement, XmlSerializer,
};
use yew::prelude::*;

use super::files;
use crate::Shared;
use crate::graph::{Decor, Drawing};
use crate::replay::Frame;
use crate::state::{Inspection, Side};

const MARGIN: i32 = 32;
const HEADING: i32 = 12;
/// Room for a heading above a narrow graph.
const MIN_WIDTH: i32 = 420;
/// What every browser's canvas can hold.
const MAX_PNG_SIDE: f64 = 16_384.0;
const MAX_PNG_PIXELS: f64 = 64e6;
/// Below this, the text in a PNG could not be read.
const MIN_PNG_SCALE: f64 = 0.6;

/// Written onto each element, since other programs read neither our variables nor our selectors.
const INHERITED: [&str; 10] = [
    "fill",
    "fill-opacity",
    "stroke",
    "stroke-width",
    "stroke-opacity",
    "stroke-dasharray",
    "font-family",
    "font-size",
    "font-weight",
    "font-style",
];
const OWN: [(&str, &str); 2] = [("opacity", "1"), ("text-decoration-line", "none")];

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Svg,
    Png,
}

#[derive(PartialEq, Properties)]
pub struct SheetProps {
    pub frame: Shared<Frame>,
    pub inspection: Shared<Inspection>,
    pub captions: [String; 2],
    pub mark_barriers: bool,
    pub sides: &'static [Side],
    pub format: Format,
    pub on_done: Callback<Result<(), String>>,
}

#[component]
pub fn Sheet(props: &SheetProps) -> Html {
    let node = use_node_ref();
    let frame = Shared::new(props.frame.go_to(props.frame.step));
    let bounds = frame.recording.bounds();
    let column = bounds.width.max(MIN_WIDTH) + 2 * MARGIN;
    let (width, height) = (
        column * props.sides.len() as i32,
        bounds.height + 2 * MARGIN + HEADING,
    );
    let scale = (MAX_PNG_SIDE / f64::from(width.max(height)))
        .min((MAX_PNG_PIXELS / f64::from(width) / f64::from(height)).sqrt())
        .min(2.0);
    let (format, is_refused) = (
        props.format,
        props.format == Format::Png && scale < MIN_PNG_SCALE,
    );
    let (svg, name, on_done) = (
        node.clone(),
        frame.recording.view.function.clone(),
        props.on_done.clone(),
    );
    use_effect_with((), move |()| {
        spawn_local(async move {
            on_done.emit(match svg.cast() {
                None => Err(
                    "This graph is too large for a PNG that could be read. Export it as SVG."
                        .into(),
                ),
                Some(svg) => save(&svg, &name, format, scale)
                    .await
                    .or(Err("This browser could not make the picture.".into())),
            })
        })
    });
    if is_refused {
        return Html::default();
    }
    let graph = |(index, &side): (usize, &Side)| {
        let decor = Shared::new(Decor::of(
            &frame,
            side,
            &props.inspection,
            props.mark_barriers,
        ));
        html! {
            <g transform={format!("translate({} {})", MARGIN + column * index as i32, MARGIN + HEADING)}>
                <text class="export-heading" x="16" y="-8">
                    {format!("{side:?}")}<tspan class="export-caption" dx="10">{&props.captions[side as usize]}</tspan>
                </text>
                <Drawing frame={&frame} {side} {decor} window={bounds} is_near=true/>
            </g>
        }
    };
    html! {
        <div class="export-sheet" aria-hidden="true">
            <svg ref={node} class="graph" width={width.to_string()} height={height.to_string()} viewBox={format!("0 0 {width} {height}")}>
                <rect class="export-paper" width={width.to_string()} height={height.to_string()}/>
                {for props.sides.iter().enumerate().map(graph)}
            </svg>
        </div>
    }
}

async fn save(svg: &Element, name: &str, format: Format, scale: f64) -> Result<(), JsValue> {
    let copy: Element = svg.clone_node_with_deep(true)?.unchecked_into();
    Styler::default().write(svg, &copy, None)?;
    copy.set_attribute_ns(
        Some("http://www.w3.org/XML/1998/namespace"),
        "xml:space",
        "preserve",
    )?;
    // XML has no way to write these characters.
    let is_forbidden = |c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}');
    let text = XmlSerializer::new()?
        .serialize_to_string(&copy)?
        .replace(is_forbidden, " ");
    let drawing = files::blob(&text, "image/svg+xml");
    match format {
        Format::Svg => files::save(name, "svg", &drawing),
        Format::Png => files::save(name, "png", &rasterize(&drawing, scale).await?),
    }
    Ok(())
}

async fn rasterize(drawing: &Blob, scale: f64) -> Result<Blob, JsValue> {
    let image = HtmlImageElement::new()?;
    image.set_src(&files::address(drawing));
    JsFuture::from(image.decode()).await?;
    let [width, height] = [image.natural_width(), image.natural_height()]
        .map(|length| (f64::from(length) * scale).floor());
    let canvas: HtmlCanvasElement = document().create_element("canvas")?.unchecked_into();
    canvas.set_width(width as u32);
    canvas.set_height(height as u32);
    let context: CanvasRenderingContext2d = canvas
        .get_context("2d")?
        .ok_or(JsValue::NULL)?
        .unchecked_into();
    context.draw_image_with_html_image_element_and_dw_and_dh(&image, 0.0, 0.0, width, height)?;
    let encoded = Promise::new(&mut |resolve, reject| {
        _ = canvas
            .to_blob(&resolve)
            .or_else(|error| reject.call1(&error, &error).map(drop))
    });
    JsFuture::from(encoded).await?.dyn_into()
}

/// Asking the browser for a style is slow, and elements with the same ancestry of classes share one.
#[derive(Default)]
struct Styler {
    known: HashMap<(Option<usize>, String, Option<String>), usize>,
    /// The values of `INHERITED`, then of `OWN`.
    styles: Vec<Vec<String>>,
}

impl Styler {
    fn write(
        &mut self,
        element: &Element,
        copy: &Element,
        parent: Option<usize>,
    ) -> Result<(), JsValue> {
        let names = || INHERITED.into_iter().chain(OWN.map(|(name, _)| name));
        let key = (parent, element.tag_name(), element.get_attribute("class"));
        let index = *self.known.entry(key).or_insert(self.styles.len());
        if index == self.styles.len() {
            let style = window().get_computed_style(element)?.ok_or(JsValue::NULL)?;
            self.styles.push(
                names()
                    .map(|name| style.get_property_value(name))
                    .collect::<Result<_, _>>()?,
            );
        }
        for (position, (name, value)) in names().zip(&self.styles[index]).enumerate() {
            let implied = match position.checked_sub(INHERITED.len()) {
                Some(own) => Some(OWN[own].1),
                None => parent.map(|parent| self.styles[parent][position].as_str()),
            };
            if implied != Some(value) {
                copy.set_attribute(name.trim_end_matches("-line"), value)?;
            }
        }
        copy.remove_attribute("style")?;
        let children = |element: &Element| {
            std::iter::successors(element.first_element_child(), Element::next_element_sibling)
        };
        children(element)
            .zip(children(copy))
            .try_for_each(|(child, copy)| self.write(&child, &copy, Some(index)))
    }
}
