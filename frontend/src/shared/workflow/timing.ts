const WEEKDAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];

const short = (day: string) => day.slice(0, 3).toUpperCase();

/** Plain choices, by the day, month and weekday fields of cron that they stand for. */
export const DAYS: Record<string, string> = {
  "* * *": "Every day",
  "* * MON-FRI": "Monday to Friday",
  ...Object.fromEntries(WEEKDAYS.map((day) => [`* * ${short(day)}`, `Every ${day}`])),
  "1 * *": "The first of each month",
};

/** Plain choices that need no time of day, by their whole expression. */
export const INTERVALS: Record<string, string> = { "0 * * * *": "Every hour", "*/15 * * * *": "Every 15 minutes" };

/** The days and the time of day of an expression that has plain words. */
export function dailyOf(cron: string): { days: string; time: string } | undefined {
  const [, minute = "", hour = "", days = ""] = /^([0-5]?\d) ([01]?\d|2[0-3]) (.+)$/.exec(cron) ?? [];
  return Object.hasOwn(DAYS, days) ? { days, time: `${hour.padStart(2, "0")}:${minute.padStart(2, "0")}` } : undefined;
}

export const cronOf = (days: string, time: string) => `${time.split(":").map(Number).reverse().join(" ")} ${days}`;

/** In words, such as "Every day at 06:00", or else as it is. */
export function cronInWords(cron: string): string {
  const daily = dailyOf(cron);
  return daily ? `${DAYS[daily.days]} at ${daily.time}` : Object.hasOwn(INTERVALS, cron) ? `${INTERVALS[cron]}` : cron;
}
