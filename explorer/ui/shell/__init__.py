"""What surrounds every page: navigation, the header and the sidebar."""
