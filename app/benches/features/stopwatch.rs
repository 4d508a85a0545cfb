//! A window whose frames are timed. What is done through `window` itself is not.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use cpu_time::ProcessTime;
use egui::{Event, Key, Modifiers, PointerButton, Pos2, Shape};
use egui_kittest::kittest::Queryable;

use crate::figures::Figures;
use crate::window::Window;

/// The screen's, which no window outruns.
const REFRESH: Duration = Duration::from_micros(16_667);
const DEADLINE: Duration = Duration::from_secs(120);

pub struct Stopwatch {
    pub window: Window,
    pub figures: Figures,
    /// When the window has asked to be drawn again.
    due: Arc<Mutex<Option<Instant>>>,
}

impl Stopwatch {
    pub fn new(window: Window) -> Self {
        let due = Arc::new(Mutex::new(None));
        let shared = due.clone();
        window.harness.ctx.set_request_repaint_callback(move |request| {
            let mut due = shared.lock().unwrap();
            *due = due.into_iter().chain(Instant::now().checked_add(request.delay)).min();
        });
        Self { window, figures: Figures::default(), due }
    }

    /// With the tessellation that comes before the graphics card's work.
    fn frame(&mut self, events: Vec<Event>) {
        let (started, harness) = (Instant::now(), &mut self.window.harness);
        *self.due.lock().unwrap() = None;
        harness.input_mut().events = events;
        harness.step();
        std::hint::black_box(harness.ctx.tessellate(harness.output().shapes.clone(), 1.0));
        self.figures.frozen = self.figures.frozen.max(Some(started.elapsed()));
    }

    /// Whether words such as "Laying out…" are painted.
    pub fn shows_progress(window: &Window) -> bool {
        let is_progress =
            |text: &str| text.ends_with('…') && text.split([' ', '…']).next().unwrap().ends_with("ing");
        let mut shapes = window.harness.output().shapes.iter();
        shapes.any(|it| matches!(&it.shape, Shape::Text(text) if is_progress(text.galley.text())))
    }

    /// Gives each event a frame, and then draws when the window asks, until it shows no progress and `is_done`.
    pub fn time(&mut self, events: impl IntoIterator<Item = Event>, is_done: impl Fn(&Window) -> bool) {
        let (started, cpu) = (Instant::now(), ProcessTime::now());
        let mut blank_since = None;
        for event in events {
            blank_since = Some(Instant::now());
            self.frame(vec![event]);
        }
        // What the last event began shows in the frame after it.
        self.frame(Vec::new());
        loop {
            let (drawn, is_busy) = (Instant::now(), Self::shows_progress(&self.window));
            let blank = blank_since.map_or(Duration::ZERO, |since| drawn - since);
            self.figures.unexplained = self.figures.unexplained.max(blank);
            blank_since = (!is_busy).then(|| blank_since.unwrap_or(drawn));
            if !is_busy && is_done(&self.window) {
                break;
            }
            while drawn.elapsed() < REFRESH || self.due.lock().unwrap().is_none_or(|due| due > Instant::now())
            {
                assert!(started.elapsed() < DEADLINE, "it did not end within {DEADLINE:?}");
                std::thread::sleep(Duration::from_millis(1));
            }
            self.frame(Vec::new());
        }
        self.figures.wall += started.elapsed();
        self.figures.cpu += cpu.elapsed();
    }

    pub fn press(&mut self, modifiers: Modifiers, key: Key, is_done: impl Fn(&Window) -> bool) {
        let event = |pressed| Event::Key { key, physical_key: None, pressed, repeat: false, modifiers };
        self.time([event(true)], is_done);
        self.window.harness.event(event(false));
        self.window.settle();
    }

    pub fn click(&mut self, name: &str, is_done: impl Fn(&Window) -> bool) {
        let at = self.reach(name);
        self.time([Event::PointerMoved(at), button(at, true), button(at, false)], is_done);
    }

    /// Scrolls a widget into view.
    pub fn reach(&mut self, name: &str) -> Pos2 {
        self.window.harness.query_all_by_label(name).last().iter().for_each(|it| it.scroll_to_me());
        self.window.settle();
        self.window.rect(name).center()
    }
}

pub fn button(pos: Pos2, pressed: bool) -> Event {
    Event::PointerButton { pos, button: PointerButton::Primary, pressed, modifiers: Modifiers::NONE }
}
