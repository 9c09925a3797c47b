// Writes a panel's text as a LaTeX document. Only our own formulas enter it as LaTeX; all else is escaped.

const ROWS_ON_A_PAGE = 45;
const PREAMBLE = String.raw`\documentclass{article}
\usepackage[T1]{fontenc}
\usepackage{amsmath, amssymb, graphicx}
\usepackage[margin=2cm]{geometry}
\setlength{\parindent}{0pt}
\setlength{\parskip}{0.5em}
% Shrinks a formula or a table that is wider than the page.
\newcommand{\fitted}[1]{\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{#1}}`;

const namesOf = (/** @type {string} */ list) => Object.fromEntries(list.split(/\s+/).map((entry) => [entry[0], entry.slice(1)]));
const TEXT_SIGNS = namesOf(String.raw`\\textbackslash{} {\{ }\} $\$ &\& #\# %\% _\_ ^\textasciicircum{} ~\textasciitilde{} [{[} *{*}`);
const MATHS_SIGNS = namesOf(String.raw`α\alpha β\beta γ\gamma δ\delta ε\varepsilon ζ\zeta η\eta θ\theta ι\iota κ\kappa λ\lambda μ\mu ν\nu
  ξ\xi π\pi ρ\rho σ\sigma τ\tau υ\upsilon φ\varphi χ\chi ψ\psi ω\omega Γ\Gamma Δ\Delta Θ\Theta Λ\Lambda Π\Pi Σ\Sigma Φ\Phi Ψ\Psi Ω\Omega
  −- << >> || ‖\| ·\cdot ×\times ±\pm ∓\mp ≤\le ≥\ge ≠\ne ≈\approx ∞\infty ∂\partial √\surd ∫\int ∪\cup ∈\in ′' →\to ←\leftarrow
  ↓\downarrow ★\bigstar ✗\times ✓\checkmark ŷ\hat{y} ȳ\bar{y}`);
const SCRIPTS = /([₀-₎ₐ-ₜᵢ-ᵪⱼ]+)|([⁰¹²³⁴-ⁿⁱᴬ-ᵡᶻ]+)|(\p{L})(\p{M})|./gu;
const ACCENTS = { "\u0302": "hat", "\u0304": "bar" };

/** @returns {string} */
function escapedLatex(/** @type {string} */ words) {
  const escaped = words.normalize().replace(SCRIPTS, (sign, lowered, raised, letter, mark) => {
    if (lowered || raised) return `\\text${lowered ? "sub" : "super"}script{${escapedLatex(sign.normalize("NFKD"))}}`;
    if (mark) return ACCENTS[mark] ? `\\(\\${ACCENTS[mark]}{\\text{${escapedLatex(letter)}}}\\)` : sign;
    return MATHS_SIGNS[sign] ? `\\(${MATHS_SIGNS[sign]}\\)` : (TEXT_SIGNS[sign] ?? sign);
  });
  // TeX would join such pairs into a dash or a quotation mark.
  return escaped.replace(/([-,'`!?])(?=[-,'`])/g, "$1{}");
}

function latexTable(/** @type {string[][]} */ [head, ...rows]) {
  const line = (/** @type {string[]} */ cells) => `${cells.map(escapedLatex).join(" & ")} \\\\`;
  const pages = Array.from({ length: Math.ceil(rows.length / ROWS_ON_A_PAGE) || 1 }, (_, at) => rows.slice(at * ROWS_ON_A_PAGE, (at + 1) * ROWS_ON_A_PAGE));
  const start = `\\fitted{\\begin{tabular}{${"l".repeat(head.length)}}`;
  return pages.map((page) => [start, line(head), "\\hline", ...page.map(line), "\\end{tabular}}"].join("\n")).join("\n\n");
}

function latexPart({ isTitle, runs, latex, rows, code }) {
  if (code) return code.map((line) => `\\texttt{~${escapedLatex(line).replaceAll(" ", "~")}}`).join("\\\\\n");
  if (rows) return latexTable(rows);
  if (!runs) return `\\[ \\fitted{\\(\\displaystyle ${latex}\\)} \\]`;
  const words = runs.map((run) => (typeof run === "string" ? escapedLatex(run) : `\\(${run.latex}\\)`)).join("").trim();
  return isTitle ? `\\subsection*{${words}}` : words;
}

/** pdfLaTeX stops at a character that it has no glyph for, so each of those prints as its code point. */
function standIns(/** @type {string} */ body) {
  const lines = [...new Set(body.match(/\P{ASCII}/gu))].map((sign) => {
    const code = sign.codePointAt(0).toString(16).toUpperCase().padStart(4, "0");
    return `\\ifcsname u8:\\detokenize{${sign}}\\endcsname\\else\\DeclareUnicodeCharacter{${code}}{{[U+${code}]}}\\fi`;
  });
  const advice = "% A character that pdfLaTeX lacks prints as its code. XeLaTeX can print it, with fontspec and a font that has it.";
  return lines.length ? [advice, "\\ifdefined\\DeclareUnicodeCharacter", ...lines, "\\fi"] : [];
}

export function asLatex(parts) {
  const body = parts.map(latexPart).join("\n\n");
  return [PREAMBLE, ...standIns(body), "\\begin{document}\\raggedright\n", body, "\n\\end{document}\n"].join("\n");
}
