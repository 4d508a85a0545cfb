//! A studio with no display, worked through clicks, drags and keys.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use egui::{
    Event, Key, Modifiers, OutputCommand, PointerButton, Pos2, Rect, Vec2, ViewportCommand, ViewportEvent,
    ViewportId, vec2,
};
use egui_kittest::Harness;
use egui_kittest::kittest::{NodeT, Queryable};
use netwright::studio::{Folders, Studio};
use netwright_model::design::Design;
use netwright_model::protocol::Library;
use netwright_runtime::control::{Client, Home, NodeName};
use netwright_verifier::Limits;
use tempfile::TempDir;

const DEADLINE: Duration = Duration::from_secs(120);

pub struct Window {
    pub harness: Harness<'static, Studio>,
}

/// A folder for files and for a node of its own, which is stopped at the end.
pub struct Desk {
    folder: TempDir,
    pub node: Client,
}

impl Desk {
    pub fn new() -> Self {
        let folder = TempDir::new().unwrap();
        let home = Home::under(folder.path(), NodeName::default()).unwrap();
        Self { folder, node: Client::new(home).launching(Path::new(env!("CARGO_BIN_EXE_netwright"))) }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn copy_sample(&self, name: &str) -> PathBuf {
        let sample = Path::new(env!("CARGO_MANIFEST_DIR")).join("../samples").join(name);
        let copy = self.folder.path().join(sample.file_name().unwrap());
        std::fs::copy(sample, &copy).unwrap();
        copy
    }

    /// It has no `ssh`, so no gateway can be reached.
    pub fn without_ssh() -> Self {
        let mut desk = Self::new();
        desk.node = desk.node.clone().connecting_with(desk.path("no-ssh"));
        desk
    }

    /// With no file, on an empty design.
    pub fn open(&self, file: Option<&Path>) -> Window {
        let mut window = self.open_within(file, Limits::default());
        if file.is_none() {
            window.click("New design");
        }
        window
    }

    pub fn open_sample(&self, name: &str) -> Window {
        let mut window = self.open(Some(&self.copy_sample(name)));
        window.wait_until("its verdicts", |window| !window.harness.state().is_checking());
        window
    }

    pub fn open_within(&self, file: Option<&Path>, limits: Limits) -> Window {
        let folders =
            Folders { own: self.path("studio"), protocols: Library { folder: self.path("protocols") } };
        let studio = Studio::new(file, self.node.clone(), limits, folders).unwrap();
        let builder = Harness::builder().with_size(vec2(1280.0, 720.0)).with_step_dt(1.0 / 60.0);
        let mut window =
            Window { harness: builder.build_eframe(|creation| studio.attach(&creation.egui_ctx)) };
        window.harness.ctx.all_styles_mut(|style| {
            style.scroll_animation = egui::style::ScrollAnimation::none();
            style.animation_time = 0.0;
        });
        window.settle();
        window
    }
}

impl Drop for Desk {
    fn drop(&mut self) {
        let _ = self.node.stop();
    }
}

impl Window {
    pub fn design(&self) -> &Design {
        self.harness.state().design().unwrap()
    }

    pub fn settle(&mut self) {
        self.run(4);
    }

    /// A scenario's steps are waited for, so that no test depends on how soon they are taken.
    fn run(&mut self, frames: usize) {
        for _ in 0..frames {
            self.harness.step();
            while self.harness.state().is_simulating() {
                std::thread::sleep(Duration::from_millis(5));
                self.harness.step();
            }
        }
    }

    /// As the window system would, for one frame. True if the studio lets it happen.
    pub fn ask_to_close(&mut self) -> bool {
        self.harness
            .input_mut()
            .viewports
            .entry(ViewportId::ROOT)
            .or_default()
            .events
            .push(ViewportEvent::Close);
        self.harness.step();
        !self.has_ordered(&ViewportCommand::CancelClose)
    }

    /// In the last frame.
    pub fn has_ordered(&self, command: &ViewportCommand) -> bool {
        self.harness.output().viewport_output[&ViewportId::ROOT].commands.contains(command)
    }

    pub fn shows(&self, words: &str) -> bool {
        self.harness.query_all_by_label_contains(words).next().is_some()
    }

    fn all_words(&self) -> Vec<String> {
        let nodes = self.harness.root().children_recursive();
        nodes.filter_map(|node| node.accesskit_node().label().or(node.value())).collect()
    }

    #[track_caller]
    pub fn wait_until(&mut self, what: &str, is_so: impl Fn(&Self) -> bool) {
        let deadline = Instant::now() + DEADLINE;
        while !is_so(self) {
            assert!(Instant::now() < deadline, "waited in vain for {what} among {:?}", self.all_words());
            std::thread::sleep(Duration::from_millis(5));
            self.harness.step();
        }
        self.settle();
    }

    #[track_caller]
    pub fn wait_for(&mut self, words: &str) {
        self.wait_until(words, |window| window.shows(words));
    }

    /// Of the last widget with this name: a field comes after its title, and a dialog after the window.
    #[track_caller]
    pub fn rect(&self, name: &str) -> Rect {
        let found = self.harness.query_all_by_label(name).last();
        found.unwrap_or_else(|| panic!("no {name} among {:?}", self.all_words())).rect()
    }

    pub fn all_named(&self, fits: impl Fn(&str) -> bool) -> Vec<Rect> {
        let nodes = self.harness.root().children_recursive();
        nodes
            .filter(|node| node.accesskit_node().label().is_some_and(|it| fits(&it)))
            .map(|node| node.rect())
            .collect()
    }

    /// Of the first widget whose name fits.
    #[track_caller]
    pub fn named(&self, fits: impl Fn(&str) -> bool) -> Rect {
        *self.all_named(fits).first().unwrap_or_else(|| panic!("none fits among {:?}", self.all_words()))
    }

    pub fn on_canvas(&self, from_centre: Vec2) -> Pos2 {
        self.rect("Canvas").center() + from_centre
    }

    fn button(&self, pos: Pos2, pressed: bool) {
        let (button, modifiers) = (PointerButton::Primary, Modifiers::NONE);
        self.harness.event(Event::PointerButton { pos, button, pressed, modifiers });
    }

    fn clicks(&mut self, at: Pos2, count: usize) {
        // A pause on the window's clock, so that these clicks are not counted with earlier ones.
        self.harness.input_mut().time = Some(self.harness.ctx.input(|input| input.time) + 1.0);
        self.harness.hover_at(at);
        for _ in 0..count {
            self.button(at, true);
            self.button(at, false);
        }
        self.harness.step();
        self.harness.input_mut().time = None;
        self.run(3);
    }

    #[track_caller]
    pub fn click(&mut self, name: &str) {
        // A widget that is scrolled out of its panel cannot be clicked.
        if let Some(node) = self.harness.query_all_by_label(name).last().filter(|_| !name.contains(" of ")) {
            node.scroll_to_me();
        }
        self.settle();
        self.click_at(self.rect(name).center());
    }

    pub fn click_at(&mut self, at: Pos2) {
        self.clicks(at, 1);
    }

    pub fn double_click(&mut self, at: Pos2) {
        self.clicks(at, 2);
    }

    pub fn drag(&mut self, from: Pos2, to: Pos2) {
        self.harness.hover_at(from);
        self.button(from, true);
        // By way of a point to the side, so that a drag may end where it began.
        for at in [from + vec2(30.0, 30.0), from.lerp(to, 0.5), to] {
            self.harness.hover_at(at);
        }
        self.button(to, false);
        self.settle();
    }

    /// Drags from the rim of one box into another.
    #[track_caller]
    pub fn connect(&mut self, from: &str, to: &str) {
        self.drag(self.rect(from).right_center(), self.rect(to).center());
    }

    pub fn press(&mut self, modifiers: Modifiers, key: Key) {
        self.harness.key_press_modifiers(modifiers, key);
        self.settle();
    }

    /// Types over whatever the field with the keyboard holds, a character at a time.
    pub fn type_over(&mut self, text: &str) {
        self.press(Modifiers::COMMAND, Key::A);
        self.write(text);
    }

    /// Types at the cursor, or over what the studio has selected.
    pub fn write(&mut self, text: &str) {
        text.chars().for_each(|c| self.harness.event(Event::Text(c.to_string())));
        self.settle();
    }

    pub fn enter(&mut self, text: &str) {
        self.type_over(text);
        self.press(Modifiers::NONE, Key::Enter);
    }

    /// What Ctrl+C or Ctrl+X, which the window system sends as an event, puts on the clipboard.
    pub fn clip(&mut self, event: Event) -> String {
        self.harness.event(event);
        self.harness.step();
        let copied =
            |command: &_| if let OutputCommand::CopyText(text) = command { Some(text.clone()) } else { None };
        let text = self.harness.output().platform_output.commands.iter().find_map(copied).unwrap();
        self.settle();
        text
    }

    pub fn paste(&mut self, text: &str) {
        self.harness.event(Event::Paste(text.to_owned()));
        self.settle();
    }

    pub fn key(&mut self, key: Key) {
        self.press(Modifiers::NONE, key);
    }

    /// Finds an element by words, and gives it a new name.
    pub fn rename(&mut self, words: &str, name: &str) {
        self.press(Modifiers::COMMAND, Key::F);
        self.enter(words);
        self.click("Name");
        self.enter(name);
    }

    /// Waits for a button to be offered, and presses it.
    #[track_caller]
    pub fn accept(&mut self, offer: &str) {
        self.wait_for(offer);
        self.click(offer);
    }

    /// Runs a command from the palette.
    pub fn command(&mut self, words: &str) {
        self.press(Modifiers::COMMAND, Key::K);
        self.enter(words);
    }

    pub fn transition(&mut self, agent: &str, from: &str, to: &str, label: &str) {
        self.connect(&format!("state {from} of {agent}"), &format!("state {to} of {agent}"));
        self.enter(label);
    }

    /// Double-clicks on the canvas, and names what appears.
    pub fn add(&mut self, name: &str, x: f32, y: f32) {
        self.double_click(self.on_canvas(vec2(x, y)));
        self.enter(name);
    }

    #[track_caller]
    pub fn choose(&mut self, list: &str, option: &str) {
        self.click(list);
        self.click(option);
    }
}
