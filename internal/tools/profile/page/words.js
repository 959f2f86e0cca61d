// Words for numbers, as the tables have them. Times are nanoseconds.

function scaled(value, step, units) {
  if (value === 0) return "0";
  let unit = 0;
  for (; value >= step && unit < units.length - 1; unit++) value /= step;
  const decimals = unit === 0 || value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2;
  return `${value.toFixed(decimals)} ${units[unit]}`;
}

const TIME_UNITS = ["ns", "us", "ms", "s"];
const duration = (time) => scaled(time, 1000, TIME_UNITS);
const size = (bytes) => scaled(bytes, 1024, ["B", "KiB", "MiB", "GiB", "TiB"]);
const count = (number) => number.toLocaleString("en-US");

// moment words a time in the unit of `latest`, with enough decimals to tell it from one that is `step` away.
function moment(time, step, latest = time) {
  const unit = Math.min(Math.floor(Math.log10(Math.max(latest, 1)) / 3), TIME_UNITS.length - 1);
  const decimals = Math.max(3 * unit - Math.floor(Math.log10(Math.max(step, 1))), 0);
  return `${(time / 1000 ** unit).toFixed(decimals)} ${TIME_UNITS[unit]}`;
}

const CATEGORY_NAMES = { call: "host call", copy: "within device" };
const categoryName = (category) => CATEGORY_NAMES[category] ?? category;

