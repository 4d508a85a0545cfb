//! The window's fonts and styles, from the palette that diagrams use.

use std::sync::Arc;

use egui::{
    Color32, Context, CornerRadius, FontData, FontDefinitions, FontFamily, FontId, Stroke, Style, TextStyle,
    Ui, vec2,
};

use crate::diagram::Ink;

const REGULAR: &[u8] = include_bytes!("../../../assets/fonts/Inter-Regular.otf");
const STRONG: &[u8] = include_bytes!("../../../assets/fonts/Inter-SemiBold.otf");

pub fn install(ctx: &Context) {
    let mut fonts = FontDefinitions::default();
    let fallbacks = fonts.families.remove(&FontFamily::Proportional).unwrap_or_default();
    for (family, name, bytes) in
        [(FontFamily::Proportional, "regular", REGULAR), (strong_family(), "strong", STRONG)]
    {
        fonts.font_data.insert(name.to_owned(), Arc::new(FontData::from_static(bytes)));
        fonts.families.insert(family, [vec![name.to_owned()], fallbacks.clone()].concat());
    }
    let icons = FontData::from_static(egui_phosphor::Variant::Regular.font_bytes());
    fonts.font_data.insert("icons".to_owned(), Arc::new(icons));
    // A family of their own: Inter has letters where the icons are, and the icons' font hides letters.
    fonts.families.insert(icon_font(0.0).family, vec!["icons".to_owned(), "regular".to_owned()]);
    ctx.set_fonts(fonts);
    ctx.all_styles_mut(restyle);
}

pub fn colour(ui: &Ui, ink: Ink) -> Color32 {
    on_ground(ink, ui.visuals().dark_mode)
}

pub fn on_ground(ink: Ink, dark: bool) -> Color32 {
    let [red, green, blue] = ink.rgb(dark);
    Color32::from_rgb(red, green, blue)
}

pub fn strong(size: f32) -> FontId {
    FontId::new(size, strong_family())
}

pub fn icon_font(size: f32) -> FontId {
    FontId::new(size, FontFamily::Name("icons".into()))
}

fn strong_family() -> FontFamily {
    FontFamily::Name("strong".into())
}

fn restyle(style: &mut Style) {
    style.text_styles.extend([
        (TextStyle::Small, FontId::proportional(11.5)),
        (TextStyle::Body, FontId::proportional(13.0)),
        (TextStyle::Button, FontId::proportional(13.0)),
        (TextStyle::Monospace, FontId::monospace(12.5)),
        (TextStyle::Heading, strong(15.0)),
    ]);
    style.spacing.item_spacing = vec2(6.0, 5.0);
    style.spacing.button_padding = vec2(8.0, 3.0);
    style.spacing.interact_size.y = 22.0;
    style.interaction.selectable_labels = false;

    let visuals = &mut style.visuals;
    let dark = visuals.dark_mode;
    let colour = |ink| on_ground(ink, dark);
    let line = |ink| Stroke::new(1.0, colour(ink));
    visuals.panel_fill = colour(Ink::Panel);
    visuals.window_fill = colour(Ink::Panel);
    visuals.window_stroke = line(Ink::Rule);
    visuals.extreme_bg_color = colour(Ink::Canvas);
    visuals.faint_bg_color = colour(Ink::Canvas);
    visuals.weak_text_color = Some(colour(Ink::Faint));
    visuals.hyperlink_color = colour(Ink::Accent);
    visuals.selection.bg_fill = colour(Ink::AccentWash);
    visuals.selection.stroke = line(Ink::Trigger);
    visuals.text_cursor.stroke.color = colour(Ink::Accent);
    // A blinking cursor would repaint an idle window.
    visuals.text_cursor.blink = false;
    let widgets = &mut visuals.widgets;
    for (widget, fill, edge) in [
        (&mut widgets.noninteractive, Ink::Panel, Ink::Rule),
        (&mut widgets.inactive, Ink::Raised, Ink::Rule),
        (&mut widgets.hovered, Ink::Rule, Ink::Rule),
        (&mut widgets.active, Ink::AccentWash, Ink::Accent),
        (&mut widgets.open, Ink::Raised, Ink::Rule),
    ] {
        (widget.bg_fill, widget.weak_bg_fill) = (colour(fill), colour(fill));
        (widget.bg_stroke, widget.fg_stroke) = (line(edge), line(Ink::Text));
        (widget.corner_radius, widget.expansion) = (CornerRadius::same(4), 0.0);
    }
    // The inside of a check box.
    widgets.inactive.bg_fill = colour(Ink::Outline).gamma_multiply(0.45);
}
