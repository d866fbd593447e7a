import { type CSSVariablesResolver, createTheme, type MantineThemeColors } from "@mantine/core";

const heading = (fontSize: string) => ({ fontSize, lineHeight: "1.3" });

export const theme = createTheme({
  fontFamily: "'Inter Variable', system-ui, sans-serif",
  headings: { fontWeight: "650", sizes: { h1: heading("23px"), h2: heading("17px"), h3: heading("15px") } },
  primaryColor: "steel",
  // From this shade on, white text is legible on every colour that the app uses.
  primaryShade: { light: 8, dark: 8 },
  // biome-ignore format: a scale to a line
  colors: {
    steel: ["#eef5fa", "#dbe9f3", "#b5d3e8", "#8cbcdd", "#6fb3e0", "#4a92c2", "#3479a7", "#2b6a94", "#265f86", "#1b4661"],
    red: ["#fdf0ed", "#fadcd5", "#f6b9ab", "#ffa088", "#ff8a6b", "#e2614a", "#c8452d", "#bb3d26", "#ad3621", "#8f2b19"],
    teal: ["#e8f7f3", "#cdeee5", "#9fdfcd", "#6fd0b5", "#4cc3a3", "#22a886", "#0f8f70", "#0b7d62", "#096c54", "#075643"],
    orange: ["#fdf6e9", "#faebcd", "#f5d79e", "#f2c270", "#f2b04e", "#e09f3e", "#c07f1c", "#a2680f", "#8a570a", "#6f4507"],
    gray: ["#f6f8fa", "#eef1f4", "#e3e8ed", "#d6dde4", "#c3ccd5", "#9aa6b2", "#6b7683", "#5b6774", "#3d4854", "#1e2833"],
    dark: ["#dde3ea", "#bfc8d2", "#9fabb8", "#6b7785", "#38434f", "#2c3642", "#232c36", "#1a212a", "#141a21", "#0f141a"],
  },
  defaultRadius: "md",
  cursorType: "pointer",
  respectReducedMotion: true,
  // Plain objects, since `Button.extend` would pull every component into the first script.
  components: {
    Badge: { defaultProps: { variant: "light", radius: "sm", tt: "none", fw: 600 } },
    Card: { defaultProps: { withBorder: true, padding: "lg", bg: "var(--mantine-color-body)" } },
    Drawer: { defaultProps: { closeButtonProps: { "aria-label": "Close" } }, styles: { title: { fontWeight: 650 } } },
    Modal: { defaultProps: { closeButtonProps: { "aria-label": "Close" } }, styles: { title: { fontWeight: 650 } } },
    Notification: { defaultProps: { closeButtonProps: { "aria-label": "Close" } } },
    Table: { defaultProps: { borderColor: "var(--line)" } },
    Tabs: { defaultProps: { color: "steel.5" } },
    Tooltip: { defaultProps: { multiline: true, maw: 320, events: { hover: true, focus: true, touch: true } } },
  },
});

/** Mantine's own tints are darker than a dark page, and look like holes in it. */
const tintsOnDark = (colors: MantineThemeColors) =>
  Object.fromEntries(
    (["steel", "red", "teal", "orange", "gray"] as const).flatMap((name) => {
      const shades = colors[name] ?? colors.gray;
      return [
        [`--mantine-color-${name}-light`, `color-mix(in srgb, ${shades[5]} 20%, ${colors.dark[7]})`],
        [`--mantine-color-${name}-light-hover`, `color-mix(in srgb, ${shades[5]} 28%, ${colors.dark[7]})`],
        [`--mantine-color-${name}-light-color`, shades[3]],
      ];
    }),
  );

export const variables: CSSVariablesResolver = ({ colors, colors: { gray, dark, red } }) => ({
  variables: {},
  light: {
    "--line": gray[2],
    "--sunken": gray[0],
    "--mantine-color-text": gray[9],
    "--mantine-color-dimmed": gray[7],
    "--mantine-color-placeholder": gray[6],
    "--mantine-color-error": red[8],
  },
  dark: {
    ...tintsOnDark(colors),
    "--line": dark[5],
    "--sunken": dark[8],
    "--mantine-color-placeholder": dark[2],
    "--mantine-color-error": red[4],
  },
});
