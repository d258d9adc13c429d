//! Panes of equal size under one camera, which follows the action until the user takes it.

use gloo::events::{EventListener, EventListenerOptions};
use gloo::render::{AnimationFrame, request_animation_frame};
use ossa::ir::{Block, Inst};
use ossa::layout::Rect;
use wasm_bindgen::JsCast;
use wasm_bindgen::closure::Closure;
use web_sys::{Element, ResizeObserver};
use yew::prelude::*;

use super::drawing::Drawing;
use super::gestures::{self, Pointers, ZOOM_STEP};
use super::minimap::Minimap;
use super::{Camera, Decor, Viewport};
use crate::Shared;
use crate::replay::Frame;
use crate::state::Side;
use crate::widgets::{icon_button, icons, prefers};

/// Below this zoom, text is too small to read and is not drawn.
const NEAR_ZOOM: f64 = 0.5;
const GLIDE_MILLISECONDS: f64 = 320.0;

#[derive(Clone, PartialEq)]
pub struct Pane {
    /// Also the name of its region.
    pub title: AttrValue,
    pub caption: AttrValue,
    pub side: Side,
    pub decor: Shared<Decor>,
}

#[derive(PartialEq, Properties)]
pub struct GraphsProps {
    pub frame: Shared<Frame>,
    pub panes: Vec<Pane>,
    /// The camera starts afresh when this or the function changes.
    #[prop_or_default]
    pub document: u32,
    /// The camera glides here whenever this changes to something out of view.
    #[prop_or_default]
    pub focus: Option<Rect>,
    /// A click on a value gives its name; one beside all values, `None`.
    #[prop_or_default]
    pub on_select: Callback<Option<String>>,
    #[prop_or_default]
    pub on_point: Callback<Target>,
}

/// What else a click may be on.
#[derive(Clone, Copy, PartialEq)]
pub enum Target {
    Opcode(Inst),
    Fold(Block),
    FoldLoop(Block),
}

impl Target {
    fn of(element: &Element) -> Option<Target> {
        let index = |attribute| element.get_attribute(attribute)?.parse().ok();
        let opcode = index("data-opcode").map(Inst::from_u32).map(Target::Opcode);
        let fold = index("data-fold").map(Block::from_u32).map(Target::Fold);
        opcode.or(fold).or(index("data-fold-loop")
            .map(Block::from_u32)
            .map(Target::FoldLoop))
    }
}

pub enum Message {
    Resized,
    Press(PointerEvent),
    Drag(PointerEvent),
    Release(PointerEvent),
    Click(MouseEvent),
    Wheel(WheelEvent),
    Key(KeyboardEvent),
    Zoom(f64),
    Fit,
    JumpTo((f64, f64)),
    GlideTo(Camera),
    Animate(f64),
}

struct Glide {
    from: Camera,
    to: Camera,
    began: Option<f64>,
    _frame: AnimationFrame,
}

struct Listeners {
    observer: ResizeObserver,
    _on_resize: Closure<dyn Fn()>,
    _wheel: EventListener,
}

impl Drop for Listeners {
    fn drop(&mut self) {
        self.observer.disconnect();
    }
}

#[derive(Default)]
pub struct Graphs {
    root: NodeRef,
    size: (f64, f64),
    /// `None` until it is moved: the view then adapts to the graph and the pane.
    camera: Option<Camera>,
    /// The zoom that an earlier version of this graph had in these panes.
    earlier_zoom: Option<f64>,
    glide: Option<Glide>,
    pointers: Pointers,
    listeners: Option<Listeners>,
}

impl Graphs {
    fn viewport(&self, props: &GraphsProps) -> Viewport {
        let ((width, height), recording) = (self.size, &props.frame.recording);
        let entry = recording
            .view
            .blocks
            .first()
            .map(|block| block.rect)
            .unwrap_or_default();
        let opening = Viewport::opening(width, height, recording.bounds(), entry);
        Viewport {
            camera: self
                .camera
                .map_or(opening.camera.steadied(self.earlier_zoom), |camera| {
                    camera.within(recording.bounds())
                }),
            ..opening
        }
    }

    fn measure(&mut self) {
        let canvas = self
            .root
            .cast::<Element>()
            .and_then(|root| root.query_selector(".canvas").ok()?);
        self.size = canvas.map_or(self.size, |canvas| {
            (canvas.client_width().into(), canvas.client_height().into())
        });
    }

    fn to_focus(&self, props: &GraphsProps) -> Option<Camera> {
        self.viewport(props)
            .showing(props.focus.filter(|_| self.size.0 > 0.0)?)
    }

    fn next_frame(context: &Context<Self>) -> AnimationFrame {
        let link = context.link().clone();
        request_animation_frame(move |time| link.send_message(Message::Animate(time)))
    }

    fn pane(&self, context: &Context<Self>, pane: &Pane, viewport: Viewport) -> Html {
        let (link, frame) = (context.link(), context.props().frame.clone());
        // A small function is drawn whole, which lets the browser search it.
        let is_small = frame.recording.is_small();
        let bounds = frame.recording.bounds();
        let window = if is_small { bounds } else { viewport.window() };
        let is_near = is_small || viewport.camera.zoom >= NEAR_ZOOM;
        html! {
            <section class="pane" role="region" aria-label={&pane.title} key={pane.title.as_str()}>
                <div class="pane-head">
                    <h2>{&pane.title}</h2>
                    <span class="pane-caption">{&pane.caption}</span>
                    for ribbon in pane.decor.ribbons.iter().filter(|ribbon| ribbon.name.is_some()) {
                        <span class={classes!("ribbon-key", ribbon.class.clone())}>{ribbon.name.as_deref()}</span>
                    }
                </div>
                <div class="canvas" tabindex="0" role="group" aria-label="Graph" style={format!("--width:{};--height:{}", bounds.width, bounds.height)}
                    onpointerdown={link.callback(Message::Press)} onpointermove={link.callback(Message::Drag)}
                    onpointerup={link.callback(Message::Release)} onpointercancel={link.callback(Message::Release)}
                    onclick={link.callback(Message::Click)} onkeydown={link.callback(Message::Key)}>
                    <svg class="graph">
                        if self.size.0 > 0.0 {
                            <g transform={viewport.transform()}>
                                <Drawing frame={&frame} side={pane.side} decor={&pane.decor} {window} {is_near}/>
                                if pane.side == Side::Before { <crate::lesson::Gaps {frame}/> }
                            </g>
                        }
                    </svg>
                </div>
            </section>
        }
    }
}

impl Component for Graphs {
    type Message = Message;
    type Properties = GraphsProps;

    fn create(_: &Context<Self>) -> Self {
        Graphs::default()
    }

    fn update(&mut self, context: &Context<Self>, message: Message) -> bool {
        let props = context.props();
        let camera = self.viewport(props).camera;
        let fitting =
            Viewport::fitting(self.size.0, self.size.1, props.frame.recording.bounds()).camera;
        let moved = match message {
            Message::Resized => {
                let (old_size, is_first) = (self.size, self.size.0 == 0.0);
                self.measure();
                self.earlier_zoom.take_if(|_| self.size != old_size);
                self.camera = self.to_focus(props).filter(|_| is_first).or(self.camera);
                return self.size != old_size;
            }
            Message::Press(event) => {
                self.pointers.press(&event);
                None
            }
            Message::Release(event) => {
                self.pointers.release(&event);
                None
            }
            Message::Click(event) => {
                if let Some(element) = event
                    .target_dyn_into::<Element>()
                    .filter(|_| !self.pointers.dragged)
                {
                    match Target::of(&element) {
                        Some(target) => props.on_point.emit(target),
                        None => props.on_select.emit(element.get_attribute("data-value")),
                    }
                }
                None
            }
            Message::Drag(event) => self.pointers.drag(&event, camera),
            Message::Wheel(event) => gestures::wheel(&event, camera),
            Message::Key(event) => {
                gestures::key(&event, camera, fitting).inspect(|_| event.prevent_default())
            }
            Message::Zoom(factor) => Some(camera.zoomed(factor, 0.0, 0.0)),
            Message::Fit => Some(fitting),
            Message::JumpTo((x, y)) => Some(Camera { x, y, ..camera }),
            Message::GlideTo(to) if prefers("(prefers-reduced-motion)") => Some(to),
            Message::GlideTo(to) => {
                // From further away, every frame would be a new picture, and none could be read.
                let reach = self.size.1 / 2.0 / to.zoom;
                let from = to.towards(
                    camera,
                    (reach / (to.x - camera.x).hypot(to.y - camera.y)).min(1.0),
                );
                self.glide = Some(Glide {
                    from,
                    to,
                    began: None,
                    _frame: Self::next_frame(context),
                });
                None
            }
            Message::Animate(time) => {
                let Some(mut glide) = self.glide.take() else {
                    return false;
                };
                let elapsed =
                    ((time - *glide.began.get_or_insert(time)) / GLIDE_MILLISECONDS).min(1.0);
                self.camera = Some(glide.from.towards(glide.to, 1.0 - (1.0 - elapsed).powi(3)));
                self.glide = (elapsed < 1.0).then(|| Glide {
                    _frame: Self::next_frame(context),
                    ..glide
                });
                return true;
            }
        };
        if moved.is_some() {
            (self.camera, self.glide) = (moved, None);
        }
        moved.is_some()
    }

    fn changed(&mut self, context: &Context<Self>, old: &GraphsProps) -> bool {
        let props = context.props();
        self.earlier_zoom = (self.size.0 > 0.0).then(|| self.viewport(old).camera.zoom);
        if props.document != old.document
            || props.frame.recording.view.function != old.frame.recording.view.function
        {
            (self.camera, self.earlier_zoom, self.glide) = (None, None, None);
            self.camera = self.to_focus(props);
        } else if props.frame.recording.bounds() != old.frame.recording.bounds()
            && props.focus.is_some()
        {
            self.glide = None;
            self.camera = self.to_focus(props).or(self.camera);
        } else if props.focus != old.focus {
            self.glide = None;
            context.link().send_message_batch(
                self.to_focus(props)
                    .map(Message::GlideTo)
                    .into_iter()
                    .collect(),
            );
        }
        if props.panes.len() != old.panes.len() {
            let link = context.link().clone();
            yew::platform::spawn_local(async move { link.send_message(Message::Resized) });
        }
        true
    }

    fn rendered(&mut self, context: &Context<Self>, is_first: bool) {
        let Some(root) = self.root.cast::<Element>().filter(|_| is_first) else {
            return;
        };
        let link = context.link().clone();
        let on_resize = Closure::<dyn Fn()>::new(move || link.send_message(Message::Resized));
        let Ok(observer) = ResizeObserver::new(on_resize.as_ref().unchecked_ref()) else {
            return;
        };
        observer.observe(&root);
        // Yew's wheel listeners are passive, and could not stop the page from zooming.
        let link = context.link().clone();
        let wheel = EventListener::new_with_options(
            &root,
            "wheel",
            EventListenerOptions::enable_prevent_default(),
            move |event| {
                event.prevent_default();
                link.send_message(Message::Wheel(event.clone().unchecked_into()));
            },
        );
        self.listeners = Some(Listeners {
            observer,
            _on_resize: on_resize,
            _wheel: wheel,
        });
        context.link().send_message(Message::Resized);
    }

    fn view(&self, context: &Context<Self>) -> Html {
        let (link, viewport) = (context.link(), self.viewport(context.props()));
        let (recording, visible) = (&context.props().frame.recording, viewport.visible());
        let needs_map = self.size.0 > 0.0
            && (recording.view.width > 2 * visible.width
                || recording.view.height > 2 * visible.height);
        html! {
            <div class="graphs" ref={&self.root}>
                <div class="panes">{for context.props().panes.iter().map(|pane| self.pane(context, pane, viewport))}</div>
                if needs_map { <Minimap {recording} {visible} on_jump={link.callback(Message::JumpTo)}/> }
                <div class="zoom">
                    {icon_button("Zoom out", icons::MINUS, link.callback(|_| Message::Zoom(1.0 / ZOOM_STEP)))}
                    {icon_button("Zoom in", icons::PLUS, link.callback(|_| Message::Zoom(ZOOM_STEP)))}
                    {icon_button("Fit the graph", icons::FIT, link.callback(|_| Message::Fit))}
                </div>
            </div>
        }
    }
}
