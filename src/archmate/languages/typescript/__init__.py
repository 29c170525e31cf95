"""TypeScript and JavaScript, with JSX and the scripts of Vue files."""
