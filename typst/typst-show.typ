// Replaces Quarto's book template, which opens every chapter on a right-hand page.
#set document(title: [$title$])
#set page(paper: "$papersize$", margin: (x: 2.2cm, y: 2.4cm), numbering: "1")
#set text(size: $fontsize$, lang: "en", region: "GB")
#set par(justify: true)
#show link: set text(fill: rgb("#0173b2"))

// Figures and tables are numbered within their chapter, as on the site.
#set heading(numbering: "1.1")
#set figure(numbering: n => numbering("1.1", counter(heading).get().first(), n), gap: 0.8em)
#show heading: set block(above: 1.5em, below: 0.8em)
#show heading.where(level: 1): chapter => {
  counter(figure.where(kind: "quarto-float-fig")).update(0)
  counter(figure.where(kind: "quarto-float-tbl")).update(0)
  chapter
}

#show figure: set block(above: 1.4em, below: 1.4em)
#show figure.caption: caption => align(left, text(size: 9pt, caption))
#set table(inset: (x: 3pt, y: 3.5pt))
#show table: set text(size: 8.5pt, hyphenate: false)
#show table: set par(justify: false)
#show table.cell.where(y: 0): strong

#align(center)[
  #text(size: 22pt, weight: "bold")[$title$]

  #text(size: 13pt)[$subtitle$]
]
#outline(depth: 2)
